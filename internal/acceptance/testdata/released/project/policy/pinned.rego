package stackgate.resource.pinned

deny contains "Pin the size." if input.type == "random_integer"
