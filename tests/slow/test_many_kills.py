from kit.kills import KillStory


class ManyKills(KillStory):
    def test_500_kills_across_100_requests_lose_none_and_repeat_none(self):
        self.survive(requests=100, kills=500, seed=1)
