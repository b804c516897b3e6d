extends Node3D
## What a LoamClient shows for a player or a pet when it has no scene for them.

var display_name := "":
	set(value):
		display_name = value
		var plate: Label3D = $Plate
		plate.text = value
