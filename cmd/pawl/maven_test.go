package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func mavenModule(name, dependencies string) string {
	return `<project><modelVersion>4.0.0</modelVersion>
<parent><groupId>shop</groupId><artifactId>shop</artifactId><version>1-SNAPSHOT</version></parent>
<artifactId>` + name + `</artifactId>
<dependencies>` + dependencies + `</dependencies></project>
`
}

const (
	mavenRates = "core/src/main/java/shop/Rates.java"
	mavenTest  = "app/src/test/java/shop/CartTest.java"
)

func mavenDependency(group, artifact, version string) string {
	const element = "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"
	return fmt.Sprintf(element, group, artifact, version)
}

// mavenShop has two modules. The tests of one use the code and a resource of the other.
func mavenShop() fixture.Files {
	return fixture.Files{
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1-SNAPSHOT</version><packaging>pom</packaging>
<modules><module>core</module><module>app</module></modules>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<dependencies>
<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
</dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.11.0</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
</plugins></build></project>
`,
		"core/pom.xml": mavenModule("core", ""),
		"app/pom.xml":  mavenModule("app", mavenDependency("shop", "core", "1-SNAPSHOT")),
		mavenRates: `package shop;
public class Rates {
  public static int shipping(int total) {
    return total > 50 ? 0 : 5;
  }
}
`,
		"core/src/main/resources/terms.txt": "No returns.\n",
		mavenTest: `package shop;
import static org.junit.Assert.*;
import org.junit.Test;
public class CartTest {
  @Test public void small() { assertEquals(5, Rates.shipping(10)); }
  @Test public void terms() { assertNotNull(Rates.class.getResource("/terms.txt")); }
  @Test public void scratch() throws Exception { java.io.File.createTempFile("cart", null); }
}
`,
	}
}

// mavenRepository keeps two tests from filling the shared repository at once.
var mavenRepository sync.Mutex

// mavenUser has built the shop before, so their ~/.m2/repository spares Pawl most downloads.
func mavenUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	u := newUser(t, files)
	repository := filepath.Join(sharedCache, "m2")
	mavenRepository.Lock()
	defer mavenRepository.Unlock()
	const fillOnce = `mvn -v; [ -e %[1]q/filled ] || { cd %[2]q && mvn -B -q -Dmaven.repo.local=%[1]q test && touch %[1]q/filled; }`
	u.needs("maven", fmt.Sprintf(fillOnce, repository, fixture.Dir(t, mavenShop())))
	require.NoError(t, os.Mkdir(filepath.Join(u.home, ".m2"), 0o755))
	require.NoError(t, os.Symlink(repository, filepath.Join(u.home, ".m2", "repository")))
	return u
}

func TestMavenFetchesWhatACandidateAddsAndPlacesItsErrors(t *testing.T) {
	files := mavenShop()
	u := mavenUser(t, files)
	library := mavenDependency("org.apache.commons", "commons-math3", "3.6.1")
	changed := edited(t, files, mavenRates, "? 0 : 5", "? 0 : org.apache.commons.math3.util.FastMath.abs(5)")
	changed["core/pom.xml"] = mavenModule("core", library)
	r := u.gate(files, changed).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 3}, r.Tests.After)
	assert.Empty(t, r.Unmeasured)

	gate := u.gate(files, edited(t, files, mavenRates, ": 5", ": fee()")).exits(1)
	assert.Regexp(t, `"path": ?"`+mavenRates+`",\s*"line": ?4`, gate.stdout.String())
	assert.Equal(t, contracts.Counts{Passed: 3}, gate.result().Tests.Before)
}

func TestMavenTestsNothingThatWasDeleted(t *testing.T) {
	slow(t)
	files := mavenShop()
	changed := edited(t, files, mavenTest, "@Test public void small", "public void small")
	changed = changed.With(fixture.Files{"core/src/main/resources/terms.txt": fixture.Gone})
	vetoes := fmt.Sprint(mavenUser(t, files).gate(files, changed).exits(1).result().Vetoes)
	assert.Contains(t, vetoes, "test_lost app/shop.CartTest.small")
	assert.Contains(t, vetoes, "regression app/shop.CartTest.terms")
}

func TestMavenTakesANewTestAsAWitness(t *testing.T) {
	slow(t)
	files := mavenShop()
	fixed := edited(t, files, mavenRates, "total >", "total >=")
	fixed = edited(t, fixed, mavenTest, "CartTest {", "CartTest {\n  @Test public void edge() { assertEquals(0, Rates.shipping(50)); }")
	r := mavenUser(t, files).gate(files, fixed).exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, []string{"app/shop.CartTest.edge"}, r.Witnesses)
}

func TestMavenRunsTheTestCommandOfPawlToml(t *testing.T) {
	slow(t)
	const settings = "[[project]]\ntest = \"mvn -B test && grep -q returns core/target/classes/terms.txt\"\n"
	files := mavenShop().With(fixture.Files{"pawl.toml": settings})
	changed := files.With(fixture.Files{"core/src/main/resources/terms.txt": "Anything goes.\n"})
	r := mavenUser(t, files).gate(files, changed).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 3}, r.Tests.Before)
}

func TestMavenCompilesNoCodeForAChangeToTests(t *testing.T) {
	slow(t)
	const marker = "app/src/test/resources/warm"
	const command = `mvn -B test | tee "$TMPDIR/log" && ! { test -e ` + marker + ` && grep "Compiling.*target/classes" "$TMPDIR/log"; }`
	files := mavenShop().With(fixture.Files{"pawl.toml": "[[project]]\ntest = '" + command + "'\n"})
	u := mavenUser(t, files)
	// A first patch runs beside its base, so nothing has been compiled for it yet.
	u.gate(files, files.With(fixture.Files{marker + "-up": "\n"})).exits(0)
	r := u.gate(files, files.With(fixture.Files{marker: "\n"})).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 3}, r.Tests.After)
}
