extends RefCounted
## Things that many tests put on their stage.

const MEAT_PLANT := "res://scenes/meat_plant.json"


static func with_shape(body, shape, offset = Vector3.ZERO):
	var holder = CollisionShape3D.new()
	holder.name = "Shape"
	holder.shape = shape
	holder.position = offset
	body.add_child(holder)
	return body


static func box(centre, size, body = StaticBody3D.new()):
	var shape = BoxShape3D.new()
	shape.size = size
	body.position = centre
	return with_shape(body, shape)


## Its top is at y = 0.
static func ground():
	return box(Vector3(0, -0.5, 0), Vector3(200, 1, 200))


## A 1.8 m capsule whose origin is at its feet.
static func character(feet = Vector3.ZERO):
	var capsule = CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.8
	var body = with_shape(LoamCharacter3D.new(), capsule, Vector3(0, 0.9, 0))
	body.position = feet
	return body


## The default world, drawn only near by. Its river crosses x = 0 at about z = -68.
static func terrain():
	var node = LoamTerrain3D.new()
	node.view_distance = 64
	return node


## One room, with a way in at the origin.
static func hall():
	var plan = LoamDungeonPlan.new()
	plan.rooms.append(LoamDungeonRoom.new())
	plan.doorways.append(LoamDungeonDoorway.new())
	plan.doorways[0].opens = "+z"
	return plan


static func curve(points):
	var result = Curve3D.new()
	for point in points:
		result.add_point(point)
	return result


## The id of the scattered item that a ray meets on its way to a metre above `root`, or -1.
static func item_at(scatter, root):
	var hit = ray(scatter, root + Vector3(1.5, 1, 0), root + Vector3.UP)
	return scatter.get_hit_item(hit.rid, hit.shape) if hit else -1


static func camera(place):
	var node = Camera3D.new()
	node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	node.position = place
	node.current = true
	return node


static func script(source):
	var result = GDScript.new()
	result.source_code = source
	result.resource_path = "res://tests/made_%d.gd" % absi(result.get_instance_id())
	result.reload()
	return result


## What Godot's physics finds along a line, in the world of `node`.
static func ray(node, from, to, mask = 0xFFFFFFFF):
	return space_of(node).intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask))


static func ray_down(node, x, z, mask = 0xFFFFFFFF):
	return ray(node, Vector3(x, 600, z), Vector3(x, -200, z), mask)


## Runs another Godot on this project, and gives its exit code and all that it printed.
static func run_godot(arguments):
	var output = []
	var project = ProjectSettings.globalize_path("res://")
	var common = ["--headless", "--path", project, "--fixed-fps", "60", "--quit-after", "600"]
	var code = OS.execute(OS.get_executable_path(), common + arguments, output, true)
	return {"code": code, "output": output[0]}


## As it stands, with nothing made solid for the asking. With a physics thread, Godot gives it only in a tick.
static func space_of(node):
	return LoamTerrain3D._space_along(node, Vector3.INF, Vector3.INF, 0.0)


## A gate as a modelling tool would export it: two blue posts with collision, under a green beam with none.
static func gate_scene():
	var root = Node3D.new()
	for part in [
		[Vector3(-1, 1.5, 0), Vector3(0.4, 3, 0.4), Color.BLUE],
		[Vector3(1, 1.5, 0), Vector3(0.4, 3, 0.4), Color.BLUE],
		[Vector3(0, 3.5, 0), Vector3(3, 1, 0.4), Color.GREEN],
	]:
		var mesh = MeshInstance3D.new()
		mesh.mesh = BoxMesh.new()
		mesh.mesh.size = part[1]
		mesh.position = part[0]
		mesh.material_override = StandardMaterial3D.new()
		mesh.material_override.albedo_color = part[2]
		root.add_child(mesh)
		if part[2] == Color.BLUE:
			mesh.add_child(box(Vector3.ZERO, part[1]))
	return packed(root)


## It frees the node.
static func packed(root):
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## One item of a rule at each of `count` places along x, 6 m apart, at a scale of 1 and unturned.
static func row(rule, count = 1):
	var path = LoamScatterPath3D.new()
	rule.min_scale = 1
	rule.max_scale = 1
	path.rule = rule
	path.item_rotation = PI / 2
	path.curve = curve([Vector3.ZERO, Vector3.RIGHT * (6 * count - 5)])
	return path
