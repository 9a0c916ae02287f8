"""What the pages call to make a player better: advice on a shot, and their shots by kind."""
