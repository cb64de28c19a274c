"""An agent's heartbeat and its removal. Both reach into the missions that it holds, so they are above the roster."""
