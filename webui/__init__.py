"""Pages and routes of the dashboard."""

USUAL_PORT = 8620
