extends "../support/ai.gd"
## A hitbox inside a body's own shape takes the hits that are aimed at it.

var health


func part(body, place, multiplier):
	var hitbox = Props.with_shape(LoamHitbox3D.new(), made(SphereShape3D.new(), {"radius": 0.12}))
	return add(
		made(hitbox, {"position": place, "damage_taken_multiplier": multiplier, "impact_damage": 0}), body
	)


## It faces -z, with a shield slung on its back.
func soldier():
	add(Props.ground())
	var body = add(Props.character())
	health = add(LoamHealth.new(), body)
	part(body, Vector3(0, 1.4, 0), 2)
	part(body, Vector3(0, 0.9, 0.25), 0)
	part(body, Vector3(0, 0.5, 1.5), 5)
	await ticks(3)


func loss():
	var lost = 100 - health.health
	health.health = 100
	return lost


func test_a_shot_is_scaled_by_what_it_meets_inside_and_by_nothing_beyond():
	await soldier()
	var shots = add(LoamProjectiles3D.new())
	for speed in [3, 900]:
		for aim in [[1.4, -1, 20.0], [1.15, -1, 10.0], [0.9, -1, 10.0], [0.9, 1, 0.0], [0.5, -1, 10.0]]:
			shots.fire(Vector3(0, aim[0], aim[1]), Vector3(0, 0, -aim[1] * speed), 9, 10)
			await ticks(25)
			check_equal(loss(), aim[2], "the damage of %s at %s m/s" % [aim, speed])


func test_so_is_a_swing():
	await soldier()
	var blade = add(Props.box(Vector3(0, 9, 0), Vector3(0.6, 0.04, 0.04), LoamHitbox3D.new()))
	for aim in [[1.4, 20.0], [1.15, 10.0]]:
		blade.position = Vector3(0, aim[0], -9)
		await ticks(2)
		blade.position.z = -3.9
		await each_tick(0.6, func(): blade.position.z += 0.1)
		await ticks()
		check_equal(loss(), aim[1], "the damage at a height of %s m" % aim[0])
