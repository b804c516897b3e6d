# speaker: Ada
INCLUDE village.ink
-> greeting

== greeting ==
{quest == 2: -> congratulations}
Hush. You will scare the trout.
+ [May we have one?] -> answer
+ [Good day.] -> END

== answer ==
Take any that I leave on the bank.
-> END
