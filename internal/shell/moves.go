package shell

import "path/filepath"

// Moved returns where mv and git mv may put each of their sources.
func (s Script) Moved() map[string][]string {
	moved := map[string][]string{}
	for _, c := range s.Calls {
		if g, _ := c.Git(); g.Command == "mv" {
			c = Call{Dir: g.Dir, Program: g.Command, Args: g.Args}
		}
		if c.Program != "mv" {
			continue
		}
		// With these flags it may leave a source where it is.
		options, _ := ParseOptions(c.Args, "--no-clobber --update --interactive")
		if options.Has("-n", "-u", "-i", "-k", "--no-clobber", "--update", "--interactive") {
			continue
		}
		sources, into := c.copyOperands()
		for _, source := range sources {
			// An earlier call may make the directory, so the disk cannot tell yet whether the last operand is one.
			if from, to := c.Path(source), c.Path(into); from != "" && to != "" {
				moved[from] = append(moved[from], to, filepath.Join(to, filepath.Base(from)))
			}
		}
	}
	return moved
}

// copyOperands returns those of mv, cp and their like. It has none if a flag changes what they mean.
func (c Call) copyOperands() (sources []string, into string) {
	options, operands := ParseOptions(c.Args, "-t= --target-directory= --no-target-directory --parents")
	operands = append(operands, options.Values("-t", "--target-directory")...)
	if len(operands) < 2 || options.Has("-T", "--no-target-directory", "--parents") {
		return nil, ""
	}
	return operands[:len(operands)-1], operands[len(operands)-1]
}
