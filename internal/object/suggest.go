package object

// Suggest returns the candidate that a mistyped name most likely means, or "". It scores as the
// traceback module does: an edit costs 2, and a change of case 1.
func Suggest(name string, candidates []string) string {
	const maxCandidates = 750
	if len(candidates) >= maxCandidates {
		return ""
	}
	best, bestCost := "", MaxLength
	for _, candidate := range candidates {
		limit := min((len(name)+len(candidate)+3)/3, bestCost-1)
		if cost := editCost(name, candidate); candidate != name && cost <= limit {
			best, bestCost = candidate, cost
		}
	}
	return best
}

func editCost(a, b string) int {
	const move, maxSize = 2, 40
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if a == "" || b == "" {
		return move * (len(a) + len(b))
	}
	if len(a) > maxSize || len(b) > maxSize {
		return MaxLength
	}
	var row [maxSize + 1]int
	for j := range row {
		row[j] = move * j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] += move
		for j := range len(b) {
			replace := move
			if a[i] == b[j] {
				replace = 0
			} else if a[i]^b[j] == 0x20 && a[i]|0x20-'a' < 26 {
				replace = 1
			}
			diagonal, row[j+1] = row[j+1], min(diagonal+replace, row[j]+move, row[j+1]+move)
		}
	}
	return row[len(b)]
}
