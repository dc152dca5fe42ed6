package document

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins/control/proc"
	"reins/tools"
)

// settings keep a document from running macros, and from pulling in the files and addresses that it links to.
//
//go:embed registrymodifications.xcu
var settings []byte

// converter runs the programs that read documents, for one run.
type converter struct {
	resources *tools.RunResources
	// folder holds LibreOffice's profile, which takes seconds to make. It is "" until that is needed.
	folder string
}

func (c *converter) letter(ctx context.Context, extension string, data []byte) (string, error) {
	text, err := c.convert(ctx, extension, data, "txt:Text (encoded):UTF8,LF")
	return string(bytes.TrimPrefix(text, []byte("\ufeff"))), err
}

func (c *converter) otherSpreadsheet(ctx context.Context, extension string, data []byte) (string, error) {
	converted, err := c.convert(ctx, extension, data, "xlsx")
	if err != nil {
		return "", err
	}
	return c.workbook(ctx, ".xlsx", converted)
}

func (c *converter) slides(ctx context.Context, extension string, data []byte) (string, error) {
	converted, err := c.convert(ctx, extension, data, "pdf")
	if err != nil {
		return "", err
	}
	return c.pdf(ctx, ".pdf", converted)
}

// convert has LibreOffice turn a copy of a document into a format, which is an extension and, after a colon, a filter.
// With a profile of its own, it never hands the job to a LibreOffice that the person has open.
func (c *converter) convert(ctx context.Context, extension string, data []byte, format string) ([]byte, error) {
	program, err := findLibreOffice()
	if err != nil {
		return nil, err
	}
	if err := c.makeProfile(); err != nil {
		return nil, err
	}
	world := c.resources.World()
	job, err := proc.MkdirTemp(world, c.folder, "job")
	if err != nil {
		return nil, err
	}
	defer func() { _ = world.RemoveAll(job) }() // what is left goes with the run's folder
	source := filepath.Join(job, "document"+extension)
	if err := world.WriteFile(source, data, 0o600); err != nil {
		return nil, err
	}
	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.folder), "/")}
	_, err = c.resources.Output(ctx, proc.Child{
		Program: program, Dir: job, Env: append(systemVariables(), "HOME="+c.folder, "TMPDIR="+job),
		Args: []string{"-env:UserInstallation=" + profile.String(), "--headless", "--norestore", "--convert-to", format, "--outdir", job, source},
	})
	if err != nil {
		return nil, err
	}
	resultExtension, _, _ := strings.Cut(format, ":")
	return readResult(world, filepath.Join(job, "document."+resultExtension))
}

func readResult(world proc.Files, path string) ([]byte, error) {
	file, err := world.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, errors.New("LibreOffice could not open it: it is damaged or has a password, or the part of LibreOffice that reads it is not installed")
	}
	defer file.Close()
	result, err := io.ReadAll(io.LimitReader(file, tools.MaxProgramOutput+1))
	if len(result) > tools.MaxProgramOutput {
		return nil, tools.ErrTooMuchOutput
	}
	return result, err
}

func (c *converter) makeProfile() error {
	if c.folder != "" {
		return nil
	}
	world := c.resources.World()
	folder, err := proc.MkdirTemp(world, "", "reins-document-")
	if err != nil {
		return err
	}
	c.resources.OnClose(func() { _ = world.RemoveAll(folder) }) // what is left is in the temporary folder
	if err := world.Mkdir(filepath.Join(folder, "user"), 0o700); err != nil {
		return err
	}
	if err := world.WriteFile(filepath.Join(folder, "user", "registrymodifications.xcu"), settings, 0o600); err != nil {
		return err
	}
	c.folder = folder
	return nil
}

func findLibreOffice() (string, error) {
	// Its installers for Windows and macOS leave it out of PATH.
	programs := []string{"soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice"}
	if folder := os.Getenv("ProgramFiles"); folder != "" {
		programs = append(programs, filepath.Join(folder, "LibreOffice", "program", "soffice.com"))
	}
	at := slices.IndexFunc(programs, func(program string) bool {
		if !filepath.IsAbs(program) {
			return !proc.Child{Program: program}.NotInstalled()
		}
		_, err := os.Stat(program)
		return err == nil
	})
	if at < 0 {
		return "", errors.New("reading this kind of document needs LibreOffice: install it")
	}
	return programs[at], nil
}

// systemVariables are all that a converter gets of the environment: no display, no bus and no key.
func systemVariables() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot"), "LANG=C.UTF-8"}
}
