"""What an agent needs to start on a mission: gathered inside its wall, and cut to one size."""
