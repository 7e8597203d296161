from kit.kills import KillStory


class Kills(KillStory):
    def test_15_kills_across_4_requests_lose_none_and_repeat_none(self):
        self.survive(requests=4, kills=15, seed=1)
