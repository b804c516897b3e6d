@tool
extends Node
## Runs tests in the editor, as an autoload of a scratch project. With `-s`, the editor leaks its own tree.

const Suite := preload("support/suite.gd")


func _ready():
	if "editor" in OS.get_cmdline_user_args():
		await EditorInterface.get_resource_filesystem().filesystem_changed
		Suite.run_and_quit(get_tree())
