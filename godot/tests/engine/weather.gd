extends "../support/saves.gd"
## The sky's weather and colours, as far as they show without a picture.


func frames(count):
	for frame in count:
		await stage.get_tree().process_frame


func add_sky(settings = {}):
	return add(made(made(LoamSky3D.new(), {"name": "Sky", "follow_clock": false, "hour": 12}), settings))


func test_a_level_opens_in_its_weather_and_a_change_takes_its_time_on_the_clock():
	var sky = add_sky({"weather": LoamSky3D.WEATHER_RAIN, "weather_change_seconds": 2})
	var dull = sky.get_sun().light_energy
	check_equal([sky.get_rain(), sky.get_snow()], [1.0, 0.0])
	await frames(2)
	sky.weather = LoamSky3D.WEATHER_SNOW
	await frames(60)
	check_near(Vector2(sky.get_rain(), sky.get_snow()), Vector2(0.5, 0.5), 0.02)
	LoamClock.paused = true
	await frames(60)
	check_near(sky.get_snow(), 0.5, 0.02, "the snow while the clock stands")
	LoamClock.paused = false
	sky.weather = LoamSky3D.WEATHER_CLEAR
	await frames(125)
	check(sky.get_sun().light_energy > 5 * dull and sky.get_snow() == 0, "it has not cleared")
	check_logs("weather must be from 0 to 3", func(): sky.weather = 4)


func test_a_save_keeps_a_change_of_weather_under_way():
	var sky = add_sky({"weather_change_seconds": 1})
	await frames(5)
	sky.weather = LoamSky3D.WEATHER_RAIN
	await frames(45)
	var rain = sky.get_rain()
	save()
	sky.weather = LoamSky3D.WEATHER_CLEAR
	await frames(70)
	restore()
	check(rain > 0.2 and rain < 0.6, "the rain was %s" % rain)
	check_equal([sky.weather, sky.get_rain()], [LoamSky3D.WEATHER_RAIN, rain])


func test_a_gradient_colours_the_light_by_the_hour_as_far_as_its_alpha_says():
	var colours = Gradient.new()
	colours.offsets = [0.3, 0.5]
	colours.colors = [Color(0, 1, 0, 0), Color.GREEN]
	var sky = add_sky({"sun_colors": colours})
	check(
		sky.get_sun().light_color.is_equal_approx(Color.GREEN), "it is %s at noon" % sky.get_sun().light_color
	)
	sky.hour = 7
	var morning = sky.get_sun().light_color
	sky.sun_colors = null
	check_equal(morning, sky.get_sun().light_color)
