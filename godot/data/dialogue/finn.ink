# speaker: Finn
INCLUDE village.ink
-> greeting

== greeting ==
{quest == 2: -> congratulations}
I keep the watch, and the plant keeps me busy.
+ [What have you seen?] -> answer
+ [Good day.] -> END

== answer ==
Lasers that blink, and things that get up again. Do not linger.
-> END
