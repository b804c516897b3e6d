extends "../engine/every_node.gd"
## The same tests, for the nodes that need a renderer.


func types():
	return DRAWN_ONLY
