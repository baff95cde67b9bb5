package research

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
)

const toolchain = "latex"

// outputs are what TeX and its helpers write beside a source.
var outputs = []string{".aux", ".log", ".fls", ".pdf", ".bbl", ".blg", ".bcf", ".run.xml", ".out", ".toc", ".lof", ".lot", ".nav", ".snm", ".fdb_latexmk", ".synctex.gz"}

func locate(ctx context.Context, p domain.Project) (i domain.Installation, err error) {
	program, errTeX := exec.LookPath("pdflatex")
	if _, errBib := exec.LookPath("bibtex"); errTeX != nil || errBib != nil {
		return i, errors.New("pdflatex and bibtex are not both on the PATH: install TeX Live, as with apt install texlive-latex-recommended")
	}
	// The formats and the configuration can lie apart from the programs, as they do in Debian.
	version, errVersion := ask(ctx, program, "--version")
	trees, errTrees := ask(ctx, "kpsewhich", "-expand-braces=$TEXMFROOT:$TEXMFDIST:$TEXMFLOCAL:$TEXMFSYSVAR:$TEXMFSYSCONFIG:$TEXMFHOME")
	home, errHome := ask(ctx, "kpsewhich", "-expand-braces=$TEXMFHOME")
	resolved, errLink := filepath.EvalSymlinks(program)
	if err := errors.Join(errVersion, errTrees, errHome, errLink); err != nil {
		return i, fmt.Errorf("the TeX installation of %s does not answer: %w", program, err)
	}
	i.Version = version
	i.Path = []string{filepath.Dir(program)}
	i.Grant = domain.Grant{ReadOnly: []string{filepath.Dir(program), filepath.Dir(resolved)}, Env: []string{"TEXMFHOME=" + home, "shell_escape=f", "max_print_line=100000"}}
	for _, tree := range filepath.SplitList(trees) {
		tree = strings.TrimPrefix(tree, "!!")
		if filepath.IsAbs(tree) && tree != "/" {
			i.Grant.ReadOnly = append(i.Grant.ReadOnly, tree)
		}
	}
	for _, name := range p.Files.Paths {
		for _, extension := range outputs {
			if strings.EqualFold(path.Ext(name), ".tex") {
				i.Generated = append(i.Generated, stem(name)+extension)
			}
		}
	}
	return i, nil
}

// ask returns the first line that a program prints.
func ask(ctx context.Context, program string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	line, _, _ := strings.Cut(string(out), "\n")
	return line, err
}
