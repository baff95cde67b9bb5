package rust

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var wholeProbe = regexp.MustCompile(`\{ extern crate std as pawl_std;.*?is_ok\(\); \} \} `)

// probeEveryLine returns a text with a @ in place of each probe.
func probeEveryLine(text string) string {
	var wanted contracts.FileLines
	for line := range strings.Count(text, "\n") + 1 {
		wanted.Lines = append(wanted.Lines, line+1)
	}
	return wholeProbe.ReplaceAllString(newProbedFile(wanted, text, "P").withProbes("/marks"), "@")
}

// In these texts a ¶ ends a line, and what stands between « and » comes with the probes, as each @ does.
func TestWhereProbesGo(t *testing.T) {
	added := regexp.MustCompile(`«[^»]*»|@`)
	for name, marked := range map[string]string{
		"statements and a tail":    "fn f() -> u8 {¶@let a = 1;¶@a¶+ 1¶}",
		"a function on one line":   "impl A { fn f() -> u8 { @1 } }",
		"branches":                 "fn f() {¶@if a {¶@b()¶} else if c {¶@d()¶} else {¶@e()¶}¶@*g = 1;¶}",
		"a struct's fields":        "fn f() -> A {¶@A {¶a: 1,¶b: {¶@g()¶},¶}¶}",
		"patterns with braces":     "fn f() {¶@if let A { a } = b {¶@g();¶}¶@for A { a } in b {¶@g();¶}¶}",
		"a block in a head":        "fn f() {¶@if unsafe { g() } == 0 {¶@h();¶}¶@i();¶}",
		"let else":                 "fn f() {¶@let A {¶a,¶} = b else {¶@return;¶};¶}",
		"arms":                     "fn f() {¶@match a {¶A { b } => «{ »@g::<X, Y>()« }»,¶B => {¶@h()¶}¶C¶| D => «{ »@|a, b| 1« }»¶}¶}",
		"an arm without a comma":   "fn f() {¶@match a {¶1 => «{ »@match b { _ => 1 }« }»¶2 => {@}¶}¶}",
		"a method of a match":      "fn f() {¶@match a { _ => b }¶.c();¶@d()¶}",
		"a closure":                "fn f() {¶@a.map(|b| {¶@b + 1¶})¶}",
		"a label":                  "fn f() {¶@'outer: loop {¶@break 'outer;¶}¶@g()¶}",
		"a macro's arguments":      "fn f() {¶@quote! {¶fn g() {¶h();¶}¶}¶@i()¶}",
		"a macro's definition":     "macro_rules! m {¶() => {¶fn g() {¶h();¶}¶};¶}",
		"cfg_if":                   "cfg_if! { if #[cfg(unix)] {¶fn g() {¶@h();¶}¶} }",
		"a constant function":      "pub const fn f() -> u8 {¶1¶}",
		"items in a function":      "fn f() {¶use a::{b};¶const C: A = A {¶a: 1 };¶fn g() {¶@h()¶}¶@g()¶}",
		"a statement with a cfg":   "fn f() {¶«# [ cfg ( unix ) ] »@#[cfg(unix)]¶g();¶}",
		"an attribute of the body": "fn f() {¶#![allow(unused)]¶@g();¶}",
		"tests":                    "#[cfg(test)]¶mod tests {¶fn f() {¶g();¶}¶}",
	} {
		marked = strings.ReplaceAll(marked, "¶", "\n")
		want := strings.NewReplacer("«", "", "»", "").Replace(marked)
		assert.Equal(t, want, probeEveryLine(added.ReplaceAllString(marked, "")), name)
	}
}

func FuzzProbesLoseNoLine(f *testing.F) {
	f.Add("fn f() { match a { 1 => if let A { b } = c { d } else { e }, _ => m!{} } #[cfg(a)] 'a: loop {} }")
	f.Add("fn f() { match { => , } if for ( # ! }")
	f.Fuzz(func(t *testing.T, text string) {
		assert.GreaterOrEqual(t, strings.Count(probeEveryLine(text), "\n"), strings.Count(text, "\n"))
	})
}
