"""An agent's heartbeat and its removal. Both change its missions, so they are in a layer above the roster."""
