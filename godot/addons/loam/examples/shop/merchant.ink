# speaker: Merchant
EXTERNAL coins()

{Good morning, stranger.|You again!} {coins() > 0: I hear {coins()} coins in your purse.|Your purse looks light.}
- (ask)
+ [Show me your wares.]
    Take your time. # event: trade
    -> END
* [Could you spare anything?]
    An apple. Just this once. # event: gift
    -> ask
+ [Goodbye.] -> END
