extends SceneTree
## Prints the tier that a game starts with, and the density of grass that asks for a boost.


func _initialize():
	var grass = LoamGrass3D.new()
	grass.density = 100.0
	grass.boost = true
	print("tier %d, %.1f" % [LoamQuality.get_tier(), grass.get_effective_density()])
	grass.free()
	quit()
