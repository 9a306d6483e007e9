"""The AWS double. `gateway` takes a call through faults and weather to a service."""
