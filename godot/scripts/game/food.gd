extends LoamItem
## An item that can be eaten.

## What it heals.
@export var nourishment := 0.0
