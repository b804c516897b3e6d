# speaker: Edda
INCLUDE village.ink
{quest:
- 0: -> greeting
- 1: -> waiting
- else: -> after
}

== greeting ==
You four look fresh. Have you a moment for a baker in trouble?
+ [What is the trouble?] -> trouble
+ [Not now.] -> END

== trouble ==
The Foreman of the meat plant has taken our bell. He rings it for his night shift, and my dough will not rise without it.
+ [We will bring it back.]
    ~ quest = 1
    ~ give("plant_key")
    -> key
+ [Who is the Foreman?] -> foreman
+ [That is your affair.] -> END

== foreman ==
He was a butcher once. Now he is mostly product. His cleaver is slow, so step back when he raises it.
-> trouble

== key ==
Bless you. Here is the key to the gate. Cross the red bridge, and follow the road.
-> END

== waiting ==
Any news of the bell?
+ {count("village_bell")} [Here it is.]
    ~ take("village_bell", 1)
    ~ quest = 2
    -> thanks
+ {not count("village_bell")} [Which way was it?] -> way
+ [Not yet.] -> END

== way ==
Over the red bridge, then left along the road. He keeps to the far hall, past the lasers.
-> END

== thanks ==
That is her, dent and all! Will you do the honours?
+ [Ring the bell. # event: ending] -> END

== after ==
Smell that? It rose.
-> END
