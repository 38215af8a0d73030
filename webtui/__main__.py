from webtui.cli import main

main()
