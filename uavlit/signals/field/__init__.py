"""A simulator of what receivers record in the field: transmitters of every label, channels and receiver faults."""
