"""The stored data: boards, observations, log entries, rule settings and judged matches."""
