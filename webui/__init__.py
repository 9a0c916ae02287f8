"""Pages and routes of the dashboard."""
