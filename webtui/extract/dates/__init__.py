"""When a page says that it was published and updated."""
