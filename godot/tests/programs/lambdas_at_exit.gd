extends SceneTree
## Quits with lambdas still connected to the clock and to an alarm, and with every node at work.


func _initialize():
	GameClock.advanced.connect(func(_seconds): pass)
	GameClock.minute_changed.connect(func(): print("a minute"))
	GameClock.alarm_in(1e6).rang.connect(func(): pass)
	root.add_child(load("res://scenes/demo.tscn").instantiate())
	GameClock.advance(60)
	await create_timer(0.1).timeout
	root.get_node("Demo/Terrain").world_seed = 5
	await process_frame
	quit()
