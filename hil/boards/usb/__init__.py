"""Real boards on USB: finding, flashing, restarting and talking to them."""
