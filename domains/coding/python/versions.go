package python

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	releaseNumbers = regexp.MustCompile(`^\d+(\.\d+)*`)
	versionClause  = regexp.MustCompile(`(===|==|!=|~=|<=|>=|[<>=^~])?\s*v?(\d[\w.*+!-]*)`)
)

// release returns the numbers that a version starts with.
func release(version string) (numbers []int) {
	for part := range strings.SplitSeq(releaseNumbers.FindString(version), ".") {
		// A part that is no number counts as 0.
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}

// standardSpecifier turns one alternative of a Poetry constraint, such as ^1.2, into what pip and uv read.
// A standard specifier keeps its meaning.
func standardSpecifier(constraint string) string {
	var clauses []string
	for _, clause := range versionClause.FindAllStringSubmatch(constraint, -1) {
		operator := clause[1]
		version := clause[2]
		numbers := release(version)
		switch operator {
		case "^":
			significant := slices.IndexFunc(numbers, func(number int) bool { return number > 0 })
			if significant < 0 {
				significant = len(numbers) - 1
			}
			clauses = append(clauses, ">="+version, "<"+nextRelease(numbers, significant))
		case "~":
			clauses = append(clauses, ">="+version, "<"+nextRelease(numbers, min(1, len(numbers)-1)))
		case "", "=":
			clauses = append(clauses, "=="+version)
		default:
			clauses = append(clauses, operator+version)
		}
	}
	return strings.Join(clauses, ",")
}

// nextRelease returns the first version in which the number at a place is higher.
func nextRelease(numbers []int, place int) string {
	var text strings.Builder
	for _, number := range numbers[:place] {
		fmt.Fprint(&text, number, ".")
	}
	fmt.Fprint(&text, numbers[place]+1)
	return text.String()
}

// admits reports whether a constraint on Python, standard or Poetry's, allows a version such as 3.11.7.
func admits(constraint, version string) bool {
	alternatives := strings.Split(strings.ReplaceAll(constraint, "||", "|"), "|")
	return slices.ContainsFunc(alternatives, func(alternative string) bool {
		for _, clause := range versionClause.FindAllStringSubmatch(standardSpecifier(alternative), -1) {
			if !meets(release(version), clause[1], release(clause[2])) {
				return false
			}
		}
		return true
	})
}

// meets compares a version with a bound. An equality holds for all of a series, since that is what "==3.11" is written for.
func meets(version []int, operator string, bound []int) bool {
	startsWith := func(prefix []int) bool {
		return len(prefix) <= len(version) && slices.Equal(version[:len(prefix)], prefix)
	}
	padded := append(slices.Clone(bound), make([]int, max(0, len(version)-len(bound)))...)
	order := slices.Compare(version, padded)
	switch operator {
	case "<":
		return order < 0
	case "<=":
		return order <= 0 || startsWith(bound)
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "~=":
		return order >= 0 && startsWith(bound[:len(bound)-1])
	case "!=":
		return !startsWith(bound)
	default:
		return startsWith(bound)
	}
}
