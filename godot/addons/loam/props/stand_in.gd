extends Node3D
## The placeholder that a LoamClient shows for a remote player or a pet when no scene is set for them.

var display_name := "":
	set(value):
		display_name = value
		var plate: Label3D = $Plate
		plate.text = value
