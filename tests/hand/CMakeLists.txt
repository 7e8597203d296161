superagent_test(hand)
