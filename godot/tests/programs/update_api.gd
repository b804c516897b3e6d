extends SceneTree
## Adds what is new to the API dump, and refuses to take anything out of it. `scripts/update-api` runs it.

const Api := preload("../support/api.gd")


func _initialize():
	var current = Api.current()
	var lost = Api.without(Api.recorded(), current)
	if lost:
		printerr("These would break programs, so the dump is unchanged:\n", "\n".join(lost))
	else:
		print("\n".join(Api.without(current, Api.recorded()).map(func(line): return "+ " + line)))
		FileAccess.open(Api.DUMP, FileAccess.WRITE).store_line("\n".join(current))
	quit(1 if lost else 0)
