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

// outputExtensions are those of the files that TeX and its helpers write beside a source.
var outputExtensions = []string{
	".aux", ".log", ".fls", ".pdf", ".bbl", ".blg", ".bcf", ".run.xml",
	".out", ".toc", ".lof", ".lot", ".nav", ".snm", ".fdb_latexmk", ".synctex.gz",
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	program, errTeX := exec.LookPath("pdflatex")
	_, errBibTeX := exec.LookPath("bibtex")
	if errTeX != nil || errBibTeX != nil {
		const remedy = "install TeX Live, as with apt install texlive-latex-recommended"
		return domain.Installation{}, errors.New("pdflatex and bibtex are not both on the PATH: " + remedy)
	}
	// The formats and the configuration can lie apart from the programs, as they do in Debian.
	version, errVersion := ask(ctx, program, "--version")
	trees, errTrees := ask(ctx, "kpsewhich", "-expand-braces=$TEXMFROOT:$TEXMFDIST:$TEXMFLOCAL:$TEXMFSYSVAR:$TEXMFSYSCONFIG:$TEXMFHOME")
	home, errHome := ask(ctx, "kpsewhich", "-expand-braces=$TEXMFHOME")
	resolved, errLink := filepath.EvalSymlinks(program)
	if err := errors.Join(errVersion, errTrees, errHome, errLink); err != nil {
		return domain.Installation{}, fmt.Errorf("the TeX installation of %s does not answer: %w", program, err)
	}
	return domain.Installation{
		Version: version,
		Path:    []string{filepath.Dir(program)},
		Grant: domain.Grant{
			ReadOnly: append([]string{filepath.Dir(program), filepath.Dir(resolved)}, foldersIn(trees)...),
			// TeX would otherwise wrap the lines of its log.
			Env: []string{"TEXMFHOME=" + home, "shell_escape=f", "max_print_line=100000"},
		},
		Generated: generatedFiles(p.Files),
	}, nil
}

// foldersIn returns the folders of one of TeX's search paths, but never the root of the file system.
func foldersIn(searchPath string) (folders []string) {
	for _, entry := range filepath.SplitList(searchPath) {
		folder := strings.TrimPrefix(entry, "!!")
		if filepath.IsAbs(folder) && folder != "/" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// generatedFiles returns all that TeX may write beside a tree's sources.
func generatedFiles(files domain.Files) (generated []string) {
	for _, name := range files.Paths {
		if !strings.EqualFold(path.Ext(name), ".tex") {
			continue
		}
		for _, extension := range outputExtensions {
			generated = append(generated, stem(name)+extension)
		}
	}
	return generated
}

// ask returns the first line that a program prints.
func ask(ctx context.Context, program string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	line, _, _ := strings.Cut(string(out), "\n")
	return line, err
}
