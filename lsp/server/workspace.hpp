// The open documents, and the models that they belong to. Call it from the session's worker only.
//
// A module or a header is checked as part of a model that uses it, an open one if there is any. An edit only drops
// the analyses that depend on it; they are made again when next asked for, so a burst of typing costs one check.
// Until then, in a large model, an excerpt around the edits answers what typing needs at once.
#pragma once

#include <unordered_map>

#include "lang/base/line_map.hpp"
#include "lang/project/excerpts.hpp"
#include "lsp/features/snapshot.hpp"
#include "lsp/server/catalogues.hpp"
#include "lsp/server/survey.hpp"

namespace muster::lsp {

struct Document {
  std::string uri;
  SourceFile source;  ///< An untitled document has a made-up path in the first workspace folder.
  std::string identity;
  std::int64_t version = 0;
  bool cpp = false;
  bool untitled = false;
  bool edited = false;
  bool unreported = false;           ///< Nothing has been said of its faults since it was edited.
  std::string root;                  ///< Of the model that it was last checked in.
  std::optional<std::string> owner;  ///< A model on disk that uses it, or empty, once that has been looked for.
};

/// A snapshot with what it takes to speak of its places to a client.
struct Analysis {
  features::Snapshot snapshot;
  std::string root;
  std::vector<std::string> identities;  ///< By FileId; empty for what is no file.
  std::set<std::string> dependencies;   ///< Identities.
  Catalogues::Files cppFiles;
  bool cppPending = false;                            ///< Its C++ is being read, so the catalogue is old or absent.
  std::shared_ptr<const project::Excerpts> excerpts;  ///< Of a whole model that is large enough to gain by them.
  mutable std::map<FileId, LineMap> lines;            ///< Those that have been needed.

  std::optional<FileId> fileWith(const std::string& identity) const;
};

using AnalysisPointer = std::shared_ptr<const Analysis>;

class Workspace {
 public:
  /// While `cancelled` holds, whatever would check a model throws Cancelled.
  Workspace(Post post, std::function<bool()> cancelled);

  std::vector<std::string> folders;
  bool trusted = true;

  void open(const std::string& uri, std::string text, bool cpp);
  void close(const std::string& uri);
  /// Null unless it is open. Call `typedIn` whenever its text is changed.
  Document* document(const std::string& uri);
  const Document* documentWith(const std::string& identity) const;
  void typedIn(Document& document);

  /// The documents whose `unreported` holds, which this clears.
  std::vector<const Document*> takeUnreported();

  /// Notices which of the files that analyses depend on have changed on disk.
  void lookAtDisk();

  /// True once after anything has changed.
  bool takeDirty() { return std::exchange(dirty_, false); }
  void markDirty() { dirty_ = true; }
  /// True once after a change that may bear on another open document than the one in which it was made.
  bool takeOthersStale() { return std::exchange(othersStale_, false); }

  std::string pathOf(const std::string& uri) const;
  const std::string& identityOf(const std::string& path);
  /// As the client counts them.
  LineMap linesOf(const SourceFile& source);

  /// Of the model that a file belongs to. Null for C++ that has nothing to do with Muster. Throws FileError.
  AnalysisPointer analysisOf(const std::string& uri);

  /// An excerpt of a document's model, around its edits and what is of interest; the FileIds of `places` are ignored.
  /// Null when the whole is checked already, or had better be.
  AnalysisPointer excerptOf(const Document& document, project::Interest interest);

  /// True when typing has changed a large model since it was checked whole.
  bool hasExcerpts() const;

  /// Those of the open documents.
  std::vector<AnalysisPointer> openAnalyses();

  /// Those of every model in the workspace, and every module that stands alone, which holds a file. `first` is first.
  std::vector<AnalysisPointer> analysesHolding(const std::string& identity, const AnalysisPointer& first);

  /// The same model in a scenario, which may be empty, and with the further modules of these names.
  features::Snapshot composed(const Analysis& analysis, const std::string& scenario,
                              std::span<const std::string> modules);

  /// Every Muster file that is open, in a workspace folder, or beside an open file.
  std::vector<std::shared_ptr<const syntax::Tree>> allTrees(Survey* survey = nullptr);

  /// Throws FileError.
  std::shared_ptr<const syntax::Tree> treeOf(const std::string& uri);

  /// Frees what no open document needs.
  void tidy(std::span<const AnalysisPointer> needed);

 private:
  /// A large model's last analysis, for as long as only typing in its sources has changed it.
  struct Baseline {
    std::shared_ptr<const project::Excerpts> excerpts;
    std::unordered_map<std::string, FileId> sources;  ///< By identity.
    std::set<std::string> others;                     ///< The identities of its C++ and data.
    std::set<std::string> typedIn;
    Catalogues::Files cppFiles;
    bool cppPending = false;
  };

  void changed(const std::string& identity, bool byTyping = false);
  void freeRetired();
  void noteIdentities(Analysis& analysis);
  void keepBaseline(Analysis& analysis);
  void renewBaseline(Baseline& baseline);
  std::vector<project::Revision> revisionsOf(const Baseline& baseline) const;
  AnalysisPointer analysisOfPath(const std::string& path, Document* opened);
  std::string openHeads();
  bool surveyHolds();
  project::Request requestFor(const std::string& root);
  Catalogues::Answer catalogueOf(const Catalogues::Files& files);
  AnalysisPointer analyse(const std::string& root, const SourceFile* madeUp = nullptr);
  std::shared_ptr<const syntax::Tree> parse(const std::string& path);
  std::vector<std::string> rootsUsing(const std::string& identity);
  AnalysisPointer analysisAround(const std::string& path, Document* document);

  std::function<bool()> cancelled_;
  project::Loader loader_;
  std::map<std::string, Document> documents_;        // By address.
  std::map<std::string, AnalysisPointer> analyses_;  // By root.
  std::unordered_map<std::string, std::string> identities_;
  std::map<std::string, Baseline> baselines_;  // By root.
  std::vector<AnalysisPointer> retired_;       // Freeing a large one takes a while, so that waits for the next check.
  AnalysisPointer lastExcerpt_;                // Likewise, it is freed after its answer has gone.
  std::optional<Survey> survey_;
  std::unordered_map<std::string, project::Stamp> stamps_;  // By path.
  bool dirty_ = false, othersStale_ = false;
  bool closed_ = false;  // A document, since the last `tidy`.
  Catalogues catalogues_;
};

/// The names in a folder, those of folders with `/` at their end. Hidden ones are left out.
std::vector<std::string> namesInFolder(const std::string& folder);

/// How the file at `holder` would write a path.
std::string pathFrom(const std::string& holder, const std::string& path);

}  // namespace muster::lsp
