package transfer

import (
	"regexp"
	"slices"
	"strings"

	"shortlist/client"
	"shortlist/internal/transfer/table"
)

// The fields of a score event.
const (
	memberField field = iota
	valueField
	atField
	suffixField // follows the member, after a space
)

// scoreNames has each field's names in tiers: see narrowScoreColumns. A column with no known name is recognised by its
// cells: see inspectScoreColumns.
var scoreNames = [][][]string{
	memberField: {
		{"member"},
		{"player", "user", "username", "name"},
		strings.Fields(`member_name player_name full_name display_name nickname nick handle hacker who participant contestant
			competitor athlete driver runner student gamertag initials login
			nom joueur pseudo spieler spielername teilnehmer nombre jugador usuario nome jogador giocatore naam speler
			namn navn nimi imię gracz jméno hráč név oyuncu isim имя игрок участник ім'я 名前 プレイヤー 氏名 姓名 玩家 昵称
			暱稱 用户名 이름 닉네임`),
		{"team name", "player id", "user id", "member id"},
	},
	valueField: {
		{"value"},
		{"score", "points"},
		strings.Fields(`total_score total_points final_score high_score hi_score best_score top_score scores point pts total
			rating elo xp punkte punktzahl puntos puntuación puntaje pontos pontuação punti punteggio punten poäng poeng
			pisteet punkty wynik skóre pontszám puan skor очки баллы счёт счет бали スコア 得点 点数 分数 分數 得分 积分 점수`),
	},
	atField: {
		{"at"},
		{"reached_at", "timestamp", "date", "time"},
		strings.Fields(`date_time when created_at played_at achieved_at submitted_at submission_date last_submission_date
			datum zeitpunkt fecha data dato дата 日付 日時 日期 날짜`),
	},
	suffixField: {{"member_suffix"}},
}

// rankNames are those of a column that has each member's place, which is never a score. "#" normalizes to "".
var rankNames = strings.Fields(`rank ranking place pos position no nr index rang platz platzierung classement puesto
	posición posição posizione plaats miejsce место 順位 排名 名次 순위`)

var scoreSchema = &table.Schema{
	Names: [][]string{
		slices.Concat(scoreNames[memberField]...), slices.Concat(scoreNames[valueField]...),
		slices.Concat(scoreNames[atField]...), slices.Concat(scoreNames[suffixField]...),
	},
	MapNames: map[string]field{"name": memberField, "score": valueField, "date": atField},
	Required: []field{memberField, valueField}, Keys: []field{memberField},
	Items: "scores", Example: `{"member": "amy", "value": 10}`,
	IsData: isScore, Narrow: narrowScoreColumns, Inspect: inspectScoreColumns,
	IsOwnExport: func(c *table.Columns) bool {
		return len(c.Names) == len(rankColumns) && !slices.ContainsFunc(rankColumns,
			func(column exportColumn[client.Entry]) bool { return !slices.Contains(c.Names, column.name) })
	},
	ListNames: strings.Fields("data items results scores highscores events entries leaderboard standings ranking players"),
}

// ScoreFields returns the names of the fields of a score event that the import option "map" accepts.
func ScoreFields() []string { return scoreSchema.FieldNames() }

// scoreTiers gives the tier of each normalized name of each field, from 1.
var scoreTiers = func() (tiers [suffixField + 1]map[string]int) {
	for f := range tiers {
		tiers[f] = map[string]int{}
		for tier, names := range scoreNames[f] {
			for _, name := range names {
				tiers[f][table.NormalizeName(name)] = tier + 1
			}
		}
	}
	return tiers
}()

// noScore matches what programs and people write in place of a score, and no header has.
var noScore = regexp.MustCompile(`(?i)^\s*(n/a|nan|null|-?inf(inity)?|dn[fs]|ds?q|#(n/a|.+[!?]))\s*$`)

// isScore reports whether a row has a number or stands for one, and is not a header with numbered columns, as for the
// rounds of a contest.
func isScore(cells []string) bool {
	names := func(f field) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return scoreTiers[f][table.NormalizeName(cell)] > 0 })
	}
	hasScore := slices.ContainsFunc(cells, table.IsNumber) || slices.ContainsFunc(cells, noScore.MatchString)
	return hasScore && (!names(memberField) || !names(valueField))
}

// hasOwnNames reports whether a file is a board's export, or calls its columns member and value as the API does. Such a
// file says what it means, so its other columns and its last row raise no doubt.
func hasOwnNames(c *table.Columns) bool {
	return c.OwnExport || c.Has(memberField) && c.Normalized[c.Index(memberField)] == "member" && c.HasName("value") &&
		(!c.Has(valueField) || c.Normalized[c.Index(valueField)] == "value")
}

// narrowScoreColumns is the Narrow of scoreSchema. It asks if two columns have a member's name of the best tier, or a
// score's name of any tier. But "Score" wins over "Score (old)".
func narrowScoreColumns(c *table.Columns, f field, candidates []int) ([]int, error) {
	if f == atField {
		return candidates[:1], nil // chooseTimeColumn looks at all of them
	}
	if f != valueField || hasOwnNames(c) {
		best := scoreTiers[f][c.Normalized[candidates[0]]]
		candidates = slices.DeleteFunc(candidates, func(i int) bool { return scoreTiers[f][c.Normalized[i]] != best })
	}
	plain := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return strings.Contains(c.Names[i], "(") })
	if len(plain) == 1 && c.Normalized[candidates[0]] == c.Normalized[candidates[len(candidates)-1]] {
		return plain, nil
	}
	if slices.Sort(candidates); len(candidates) > 1 {
		return nil, c.AskWhichOfTwins(f, candidates)
	}
	return candidates, nil
}
