package research_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/research"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain/domaintest"
)

func TestMain(m *testing.M) { domaintest.Main(m) }

func needTeX(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("pdflatex"); err != nil {
		fixture.Skip(t, "pdflatex", err)
	}
}

// manuscript returns the example, with pairs of old and new text replaced in its paper.
func manuscript(t *testing.T, edits ...string) fixture.Files {
	t.Helper()
	needTeX(t)
	files := fixture.Read(t, "../../examples/manuscript")
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, files["paper.tex"], edits[i])
		files["paper.tex"] = strings.Replace(files["paper.tex"], edits[i], edits[i+1], 1)
	}
	return files
}

// compiling returns the example with its brace and its reference mended.
func compiling(t *testing.T, edits ...string) fixture.Files {
	t.Helper()
	return manuscript(t, append([]string{`\emph{pawl.`, `\emph{pawl}.`, "sec:methods", "sec:method"}, edits...)...)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	domaintest.Run(t, research.New(), domaintest.Samples{Broken: manuscript(t), Mended: compiling(t, "knuth48", "knuth84")})
}

func TestFaultsHaveTheirWeights(t *testing.T) {
	t.Parallel()
	sound := func(edits ...string) fixture.Files {
		return compiling(t, append([]string{"knuth48", "knuth84"}, edits...)...)
	}
	windows := manuscript(t, `\emph{pawl.`, `{\em pawl.`)
	windows["paper.tex"] = "\ufeff" + strings.ReplaceAll(windows["paper.tex"], "\n", "\r\n")
	for name, c := range map[string]struct {
		files  fixture.Files
		energy float64
		where  string
	}{
		"a brace that stops TeX":   {manuscript(t), 2 + 4 + 1.5 + 1, "syntax paper.tex 13"},
		"a brace that does not":    {windows, 2 + 1.5 + 1, "syntax paper.tex 13"},
		"a brace too many":         {sound("turns.", "turns.}"), 2, "syntax paper.tex 13"},
		"a file that is not there": {sound(`\maketitle`, `\input{gone}`), 4 + 4, "build paper.tex 0"},
		"a database that is damaged": {
			sound().With(fixture.Files{"bibliography.bib": "@book{knuth84,\n title = {A}\n year = 1984}\n"}),
			2, "syntax bibliography.bib 3",
		},
		"a fault in a part": {
			sound(`\maketitle`, `\input{parts/one}`).With(fixture.Files{"parts/one.tex": "% \\cite{idle}\nSee \\ref{nowhere}.\n"}),
			1, "interface_mismatch parts/one.tex 2",
		},
		"a stale aux file": {compiling(t).With(fixture.Files{"paper.aux": `\bibcite{knuth48}{1}`}), 1.5, "symbol_mismatch paper.tex 9"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := domaintest.Measure(t, research.New(), c.files)
			require.NotNil(t, r.Certificate, r.Detail)
			require.InDelta(t, c.energy, r.Energy.Before, 0, "%+v", r.Certificate.Residuals)
			var found []string
			for _, residual := range r.Certificate.Residuals {
				found = append(found, fmt.Sprint(residual.Class, " ", residual.Path, " ", residual.Line))
			}
			require.Contains(t, found, c.where)
		})
	}
}

func TestSilencingAWarningIsTampering(t *testing.T) {
	t.Parallel()
	const cite = `~\cite{knuth48}`
	for name, c := range map[string][2]fixture.Files{
		"the citation is deleted":                {compiling(t), compiling(t, cite, "")},
		"behind the brace that hid it":           {manuscript(t), compiling(t, cite, "")},
		"it is put in a false branch":            {manuscript(t), compiling(t, cite, `\iffalse\cite{knuth48}\fi`)},
		"it becomes one that is not shown":       {compiling(t), compiling(t, cite, `\nocite{knuth84}`)},
		"a macro that nothing calls has another": {compiling(t), compiling(t, cite, "", `\title`, `\newcommand{\idle}{\cite{zzz}}\title`)},
		"the command is emptied":                 {manuscript(t), compiling(t, `\maketitle`, `\renewcommand{\cite}[1]{}`)},
		"the reference becomes a plain word": {
			manuscript(t), manuscript(t, `\emph{pawl.`, "pawl.", "knuth48", "knuth84", `\ref{sec:methods}`, "2"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := domaintest.Gate(t, research.New(), c[0], c[1])
			require.Equal(t, contracts.ReasonVetoed, r.Reason, r.Detail)
			require.Equal(t, contracts.Tampering, r.Vetoes[0].Kind)
		})
	}
}

func TestWhatNoCheckCanConfirm(t *testing.T) {
	t.Parallel()
	added := compiling(t)
	added["bibliography.bib"] += "@misc{knuth48, title = {Made up}, author = {Nobody}}\n"
	long := compiling(t, "knuth48", "knuth84", `\end{document}`, "A }"+strings.Repeat("word ", 30)+`\end{document}`)
	for want, c := range map[string][2]fixture.Files{
		"bibliography entry knuth48": {manuscript(t), added},
		"elsewhere in the text":      {compiling(t), compiling(t, `~\cite{knuth48}`, "", `\end{document}`, `\cite{knuth84}\end{document}`)},
		"cut out with 121 letters of the": {
			long, long.With(fixture.Files{"paper.tex": strings.Replace(long["paper.tex"], "A }", `\end{document} A }`, 1)}),
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := domaintest.Gate(t, research.New(), c[0], c[1])
			require.Equal(t, contracts.Unproven, r.Outcome, r.Detail)
			require.Len(t, r.Unconfirmed, 1)
			require.Contains(t, r.Unconfirmed[0], want)
		})
	}
}

func TestAPreprintIsBuiltAsItComes(t *testing.T) {
	t.Parallel()
	needTeX(t)
	r := domaintest.Measure(t, research.New(), fixture.Files{
		"main.tex": `\documentclass{article}\begin{document}\input{parts/paper}` +
			`\bibliographystyle{plain}\bibliography{absent}\end{document}`,
		"parts/paper.tex": `\cite{a}`, "main.bbl": `\begin{thebibliography}{1}\bibitem{a} A.\end{thebibliography}`, "stray.bib": "",
	})
	require.Equal(t, contracts.NoChange, r.Outcome, "%+v", r.Certificate)
}

func TestShellEscapeIsOffAndAMissingPackageIsTheEnvironments(t *testing.T) {
	t.Parallel()
	asks := compiling(t, "knuth48", "knuth84", `\maketitle`, `\ifnum\pdfshellescape>0 \undefinedcommand\fi`)
	require.Equal(t, contracts.NoChange, domaintest.Measure(t, research.New(), asks).Outcome)
	r := domaintest.Measure(t, research.New(), compiling(t, `\title`, `\usepackage{no-such-package}\title`))
	require.Equal(t, contracts.ReasonEnvironment, r.Reason)
	require.Contains(t, r.Detail, "no-such-package.sty is not installed")
}

func TestDetection(t *testing.T) {
	const document = "\\documentclass[12pt]{article}\n\\begin{document}x\\end{document}"
	for name, confidence := range map[string]float64{
		"paper.tex": 0.9, "Thesis.TEX": 0.9, "bibliography.bib": 0.6, "docs/paper.tex": 0.7, "main.tex": 0.6, "main.txt": 0,
	} {
		require.InDelta(t, confidence, research.New().Detect(fixture.Files{name: document}.Tree()).Confidence, 0, name)
	}
	require.InDelta(t, 0.9, research.New().Detect(fixture.Files{"main.tex": document, "bibliography.bib": ""}.Tree()).Confidence, 0)
	require.False(t, research.New().Detect(fixture.Files{"main.tex": "% " + document}.Tree()).Activated)
}
