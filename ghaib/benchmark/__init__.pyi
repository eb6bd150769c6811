from .leaderboard import Leaderboard as Leaderboard
from .recording import save_leaderboard as save_leaderboard
from .run import run_benchmark as run_benchmark
