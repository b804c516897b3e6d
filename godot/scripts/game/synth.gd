extends RefCounted
## Makes every sound in the game, from sine waves and seeded noise.

const RATE := 22050
const LOOP_SECONDS := 6.0
## Each is its seconds, the pitch at its start and at its end, its share of noise, and how loud it is.
const EFFECTS: Dictionary[StringName, Array] = {
	&"shoot": [0.16, 900.0, 260.0, 0.35, 0.3],
	&"cast": [0.45, 330.0, 1100.0, 0.05, 0.3],
	&"strike": [0.18, 170.0, 60.0, 0.55, 0.7],
	&"splat": [0.12, 260.0, 110.0, 0.7, 0.45],
	&"spit": [0.25, 200.0, 480.0, 0.45, 0.4],
	&"hurt": [0.3, 140.0, 70.0, 0.3, 0.7],
	&"death": [0.8, 220.0, 35.0, 0.4, 0.8],
	&"door": [0.6, 70.0, 110.0, 0.65, 0.7],
	&"pickup": [0.22, 660.0, 1320.0, 0.0, 0.3],
	&"click": [0.05, 700.0, 600.0, 0.1, 0.2],
}

static var _made: Dictionary[StringName, AudioStreamWAV] = {}


## One of `EFFECTS`, `bell`, or the loop `meadow` or `plant`.
static func sound(name: StringName) -> AudioStreamWAV:
	if name not in _made:
		match name:
			&"bell":
				_made[name] = _to_stream(_bell())
			&"meadow":
				_made[name] = _to_stream(_meadow(), true)
			&"plant":
				_made[name] = _to_stream(_plant(), true)
			_:
				var row: PackedFloat32Array = EFFECTS[name]
				var samples := _silence(row[0])
				_add_sweep(samples, 0.0, row)
				_made[name] = _to_stream(samples)
	return _made[name]


static func _silence(seconds: float) -> PackedFloat32Array:
	var samples := PackedFloat32Array()
	samples.resize(int(seconds * RATE))
	return samples


## `row` is as in `EFFECTS`. It rises in 4 ms and dies away to nothing, so that it never clicks.
static func _add_sweep(samples: PackedFloat32Array, start: float, row: PackedFloat32Array) -> void:
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	var count := int(row[0] * RATE)
	var phase := 0.0
	var hiss := 0.0
	for index in count:
		var share := float(index) / count
		var pitch := row[1] * pow(row[2] / row[1], share)
		phase += TAU * pitch / RATE
		hiss = lerpf(hiss, dice.randf_range(-2.0, 2.0), minf(12.0 * pitch / RATE, 0.5))
		var swell := minf(index / (0.004 * RATE), 1.0) * pow(1.0 - share, 2.5)
		samples[(int(start * RATE) + index) % samples.size()] += (
			lerpf(sin(phase), hiss, row[3]) * swell * row[4]
		)


## Noise that swells and sinks once. The filter runs in over the loop's end, so that there is no seam.
static func _wind(brightness: float, loudness: float) -> PackedFloat32Array:
	var dice := RandomNumberGenerator.new()
	dice.seed = 2
	var white := _silence(LOOP_SECONDS)
	for index in white.size():
		white[index] = dice.randf_range(-1.0, 1.0)
	var samples := _silence(LOOP_SECONDS)
	var level := 0.0
	for index in range(-1000, white.size()):
		level = lerpf(level, white[index], brightness)
		samples[index] = level * loudness * (0.7 + 0.3 * sin(TAU * index / white.size()))
	return samples


static func _meadow() -> PackedFloat32Array:
	var samples := _wind(0.04, 0.5)
	for start: float in [0.7, 0.85, 1.0, 3.6, 3.8, 4.9]:
		_add_sweep(samples, start, [0.1, 2500.0 + 150.0 * start, 3600.0 - 200.0 * start, 0.0, 0.04])
	return samples


static func _plant() -> PackedFloat32Array:
	var samples := _wind(0.01, 0.9)
	for index in samples.size():
		var turn := TAU * index / RATE
		samples[index] += 0.05 * sin(55.0 * turn) + 0.025 * sin(110.5 * turn) + 0.01 * sin(165.0 * turn)
	for start: float in [1.1, 2.9, 4.4]:
		_add_sweep(samples, start, [0.08, 900.0 + 90.0 * start, 1700.0, 0.0, 0.07])
	return samples


static func _bell() -> PackedFloat32Array:
	var samples := _silence(4.0)
	for ratio: float in [0.5, 1.0, 1.2, 1.5, 2.0, 3.0]:
		_add_sweep(samples, 0.0, [4.0 / maxf(ratio, 1.0), 392.0 * ratio, 392.0 * ratio, 0.0, 0.15])
	return samples


static func _to_stream(samples: PackedFloat32Array, loops := false) -> AudioStreamWAV:
	var bytes := PackedByteArray()
	bytes.resize(2 * samples.size())
	for index in samples.size():
		bytes.encode_s16(2 * index, int(clampf(samples[index], -1.0, 1.0) * 32767.0))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = RATE
	stream.data = bytes
	stream.loop_mode = AudioStreamWAV.LOOP_FORWARD if loops else AudioStreamWAV.LOOP_DISABLED
	stream.loop_end = samples.size()
	return stream
