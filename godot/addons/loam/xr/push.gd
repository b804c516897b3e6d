extends RefCounted
## Turns a stick or a squeeze into pushes and releases. One that trembles at the threshold counts once.

const PUSHED := 0.7
const RELEASED := 0.3

## At first it must be let go, or one that is held through a change of scene would count again.
var is_down := true


## Whether this is the start of a push. `toward` is how far it is the way that counts, and `from_rest` any
## way.
func begins(toward: float, from_rest := toward) -> bool:
	var was_down := is_down
	is_down = from_rest > RELEASED if was_down else toward > PUSHED
	return is_down and not was_down
