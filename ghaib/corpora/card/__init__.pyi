from .documents import record_leaderboard as record_leaderboard
from .documents import write_card as write_card
from .leaderboard import read_leaderboard as read_leaderboard
from .release import render_card as render_card
