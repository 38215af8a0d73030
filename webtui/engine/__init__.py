"""What the three fronts run on.

`engine.Engine` starts jobs from the requests in `requests`. A job tells its listener the events of
`core.events`, on the event loop, and ends with one `Done`, whose `Outcome` holds all that it produced.
A job never raises: a failure or an interruption is in the outcome.

These modules are light, for a front's first screen: `requests`, `services` (who gets a query and who
answers) and `formats` (an outcome as markdown, JSON or a trace).
"""
