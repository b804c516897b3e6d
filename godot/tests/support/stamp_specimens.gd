extends "dynamic_specimens.gd"
## The part of `specimens.gd` that is about what is laid on a terrain.

var stamps = {
	"LoamTerrainHeightmap3D": {"image": Image.create_empty(4, 4, false, Image.FORMAT_RF), "height": 5.0},
	"LoamTerrainLake3D": {"size": Vector2(30, 30), "position": Vector3(0, 40, 0)},
	"LoamTerrainRiver3D":
	{"follow_ground": false, "curve": Props.curve([Vector3(0, 40, 0), Vector3(9, 40, 0)])},
	"LoamScatterPath3D":
	{"rule": LoamScatterRule.new(), "curve": Props.curve([Vector3.ZERO, Vector3(13, 0, 0)])},
	"LoamScatterArea3D":
	{
		"rule": LoamScatterRule.new(),
		"curve": Props.curve([Vector3.ZERO, Vector3(60, 0, 0), Vector3(0, 0, 60)])
	},
	"LoamTerrainHole3D": {"size": Vector2(6, 8)},
	"LoamTerrainPad3D": {"size": Vector2(20, 30), "position": Vector3(0, 40, 0)},
	"LoamTerrainRoad3D":
	{"follow_ground": false, "curve": Props.curve([Vector3(0, 40, 0), Vector3(9, 40, 0)])},
}


func works_loam_terrain_heightmap_3d(_heightmap, props):
	return add(Props.terrain(), props).height_at(9, 14) == 0.0


func works_loam_terrain_hole_3d(_hole, props):
	add(Props.terrain(), props).finish_loading()
	return Props.ray_down(props, 1, 1).is_empty() and not Props.ray_down(props, 5, 1).is_empty()


func works_loam_terrain_pad_3d(_pad, props):
	return add(Props.terrain(), props).height_at(9, 14) == 40.0


func works_loam_terrain_road_3d(_road, props):
	return is_equal_approx(add(Props.terrain(), props).height_at(4, 1), 40.0)


func works_loam_terrain_lake_3d(_lake, props):
	return add(Props.terrain(), props).water_depth_at(0, 0) > 3.0


func works_loam_terrain_river_3d(_river, props):
	return add(Props.terrain(), props).current_at(4, 0).x > 1.0


func works_loam_scatter_path_3d(path, props):
	return _items_of(path, props) == 3


func works_loam_scatter_area_3d(area, props):
	return _items_of(area, props) > 5


func _items_of(region, props):
	var scatter = add(LoamScatter3D.new(), add(Props.terrain(), props))
	add(region.duplicate(), scatter)
	return scatter.find_items(Vector3.ZERO, 90, 5).size()
