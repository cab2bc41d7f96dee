"""The headings and labels of the two pages."""

from hil.language import Text

LABELS = {
    "feedback": Text("Feedback", "フィードバック"),
    "grades": Text("Grades", "成績"),
    "no_score": Text(
        "There is no score yet. That is not a zero.", "まだ点数はありません。0 点ではありません。"
    ),
    "overridden": Text("Your teacher set this score.", "この点数は教員が設定しました。"),
    "computed": Text("The tests gave", "テストの結果"),
    "other_results": Text("Other results, which do not count", "成績に使われていない採点結果"),
    "tested_on": Text("Tested on", "実行環境"),
    "to_fix": Text("What to fix, in order", "直すところ (上から順に)"),
    "warnings": Text("Also worth knowing", "そのほかの注意"),
    "every_game": Text("Every game and its points", "すべてのゲームと得点"),
    "scenario": Text("Scenario", "シナリオ"),
    "verdict": Text("Verdict", "判定"),
    "steps": Text("Steps / best", "歩数 / 目標"),
    "requests": Text("Requests", "要求回数"),
    "late": Text("Late answers", "遅れた応答"),
    "student": Text("Student", "学生"),
    "students": Text("Students", "学生数"),
    "score": Text("Score", "点数"),
    "status": Text("Status", "状態"),
    "median": Text("Median", "中央値"),
    "mean": Text("Mean", "平均"),
    "starter": Text("The starter", "配布スケッチ"),
    "attention": Text("To look at", "要確認"),
    "distribution": Text("Distribution", "点数の分布"),
    "commonest": Text("Commonest faults", "多かった失点の原因"),
    "mean_lost": Text("Mean loss", "平均失点"),
    "no_faults": Text("Nobody lost a point.", "失点した学生はいません。"),
    "first_fault": Text("Main fault", "主な失点"),
    "notes": Text("Notes", "備考"),
    "same_code": Text("Same code as", "同じコード:"),
    "filter": Text("Filter", "絞り込み"),
    "roster": Text("Roster", "名簿"),
    "unmatched": Text("Handed in, but matched to no row", "提出あり、名簿に該当なし"),
    "absent": Text("In the roster, but did not hand in", "名簿にあり、提出なし"),
    "nobody": Text("nobody", "なし"),
}
