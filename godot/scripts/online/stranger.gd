extends LoamCharacter3D
## Another player, with a name plate, and a tunic whose colour comes from that name.

const Figure := preload("../figure.gd")

var display_name := "":
	set(value):
		display_name = value
		var plate: Label3D = $Plate
		var figure: Figure = $Figure
		plate.text = value
		figure.colour = Color.from_hsv(fmod(value.hash() * 0.618, 1.0), 0.65, 0.85)
