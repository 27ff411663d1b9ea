"""What people run beside a game. No game needs any of it."""
