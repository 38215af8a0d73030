from webtui.network.proxies import proxy_for

__all__ = ["proxy_for"]
