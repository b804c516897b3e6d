extends RefCounted
## Turns an analogue stick or grip into presses and releases, with hysteresis so that jitter counts only once.

const PUSHED := 0.7
const RELEASED := 0.3

## Starts true, so that an input held through a scene change must be released before it counts again.
var is_down := true


## Returns true at the start of a press. `toward` is the deflection in the wanted direction, and `from_rest`
## is the deflection in any direction.
func begins(toward: float, from_rest := toward) -> bool:
	var was_down := is_down
	is_down = from_rest > RELEASED if was_down else toward > PUSHED
	return is_down and not was_down
