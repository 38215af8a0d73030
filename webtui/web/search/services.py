from webtui.web.search.tavily import tavily_headers

__all__ = ["tavily_headers"]
