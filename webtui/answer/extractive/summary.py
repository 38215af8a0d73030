summary = None
