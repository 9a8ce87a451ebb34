"""People, their passwords, their sign-ins and their devices."""
