import sys


def main() -> None:
    try:
        from webtui.cli import run  # inside, so that Ctrl+C while it loads shows no traceback

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
