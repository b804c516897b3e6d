extends LoamItem
## An item of this game.

## What it adds to stats while it is equipped.
@export var boosts: Dictionary[String, int] = {}
## What it heals when it is eaten. At 0 it is not food.
@export var nourishment := 0.0
